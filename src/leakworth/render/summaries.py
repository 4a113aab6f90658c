"""Tables that set several recorded results side by side, for the docs."""

from leakworth.render import grids, words
from leakworth.render.grids import Grid
from leakworth.render.markdown import bullets
from leakworth.stages.files import Record


def headlines(study: Record) -> str:
    ids = study["matches"]["ids"]
    found = (
        f"With the ids hidden, matching the images finds {ids['found'] / ids['id_pairs']:.1%} of the "
        f"{ids['id_pairs']:,} same-lesion pairs, at {ids['found'] / study['matches']['pairs']:.1%} precision."
    )
    return bullets([f"{words.sentence_case(words.price(study, study['leaks'][0]))}.", found])


def prices(recorded: Record) -> Grid:
    rows = []
    for study in recorded["records"]:
        leaks, metric = {leak["name"]: leak for leak in study["leaks"]}, study["metrics"][0]
        for (leak, model, unit), gain, _ in grids.gains(study, [metric]):
            scores = (study["models"][model]["scores"][leaks[leak][arm]][metric["name"]] for arm in ("against", "arm"))
            figures = [words.difference(gain["estimate"], metric), words.interval(gain, metric)]
            rows.append(
                [study["study"], leak, model, unit, *(words.score(words.mean(each)) for each in scores), *figures]
            )
        rows += [] if leaks else [[study["study"], "none found", *[""] * 6]]
    return Grid(["data", "leak", "model", "metric", "correct", "leaky", "inflation", "95% interval"], rows)


def credits(recorded: Record) -> Grid:
    return Grid(["data", "credit"], [[study["study"], study["description"]] for study in recorded["records"]])


def steadiness(recorded: Record) -> Grid:
    rows = []
    for study in recorded["records"]:
        (model,), metric = study["models"].values(), study["metrics"][0]
        name = metric["name"]
        arms = [
            f"{words.mean(model['scores'][arm][name]):.4f} ± {model['fold_sd'][arm][name]:.4f}"
            for arm in ("correct", "leaky")
        ]
        gain = model["inflation"][study["leaks"][0]["name"]][name]
        price = f"{words.difference(gain['estimate'], metric)} ({words.interval(gain, metric)})"
        rows.append([study["study"], f"{study['corpus']['rows']:,}", *arms, f"{gain['stability_ratio']:.1f}", price])
    return Grid(["study", "rows", "by subject", "by row", "SD ratio", "inflation, points (95% interval)"], rows)


def false_alarms(recorded: Record) -> Grid:
    rows = [[kind, f"{count['tables']:,}", f"{count['failed']:,}"] for kind, count in recorded["clean"].items()]
    return Grid(["clean tables", "audited", "failed"], rows)


def detection(recorded: Record) -> Grid:
    rows = [
        [
            name,
            leak["check"],
            leak["unit"],
            *(f"{strength:g}: {rate:.0%}" for strength, rate in zip(leak["strengths"], leak["rates"], strict=True)),
        ]
        for name, leak in recorded["planted"].items()
    ]
    return Grid(
        [f"planted in {recorded['tables_per_cell']} tables a cell", "check", "strength is", "strong", "middle", "weak"],
        rows,
    )


def speed(recorded: Record) -> Grid:
    rows = []
    for line in (line for part in recorded["parts"].values() for line in part):
        baseline = line["baseline"] and f"{line['baseline']}: {line['baseline_seconds']:,.2f}"
        ratio = line["baseline"] and f"{line['baseline_seconds'] / line['seconds']:.2f}x"
        rows.append(
            [
                cell.replace("`", "")
                for cell in (line["work"], f"{line['seconds']:,.2f}", baseline or "", ratio or "", line["note"])
            ]
        )
    return Grid([f"on {recorded['machine']}", "seconds", "baseline, seconds", "baseline over ours", "notes"], rows)
