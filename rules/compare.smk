rule compare_seed:
    """Score one seed's predictions, and measure the difference between the arms."""
    input:
        unpack(compared),
        samples=rules.samples.output.samples,
    output:
        scores="results/{study}/seed-{seed}/scores.json",
    log:
        "results/logs/compare/{study}/seed-{seed}.log",
    benchmark:
        "results/benchmarks/compare/{study}/seed-{seed}.tsv"
    conda:
        ENVIRONMENT
    params:
        settings=settings(
            lambda study, wildcards: labelling(study, wildcards) | {"design": study.design, "metrics": study.metrics}
        ),
        code=code("compare"),
    shell:
        """
        stage compare \
            --samples {input.samples:q} \
            --sources {input.sources:q} \
            --splits {input.splits:q} \
            --audits {input.audits:q} \
            --predictions {input.predictions:q} \
            --records {input.records:q} \
            --settings {params.settings:q} \
            --output {output.scores:q} \
            &>{log:q}
        """


use rule compare_seed as compare with:
    input:
        unpack(compared),
        samples=rules.samples.output.samples,
        seeds=lambda wildcards: expand(
            rules.compare_seed.output.scores, study=wildcards.study, seed=STUDIES[wildcards.study].seeds
        ),
    output:
        scores="results/{study}/scores.json",
    log:
        "results/logs/compare/{study}/all.log",
    benchmark:
        "results/benchmarks/compare/{study}/all.tsv"


rule count_leakage:
    """Describe the corpus, and count the test rows that ordinary holdouts leak."""
    input:
        samples=rules.samples.output.samples,
    output:
        leakage="results/{study}/leakage.json",
    log:
        "results/logs/leakage/{study}.log",
    benchmark:
        "results/benchmarks/leakage/{study}.tsv"
    conda:
        ENVIRONMENT
    params:
        settings=settings(lambda study, wildcards: labelling(study, wildcards) | {"test_share": study.test_share}),
        code=code("leakage"),
    shell:
        """
        stage leakage \
            --samples {input.samples:q} \
            --settings {params.settings:q} \
            --output {output.leakage:q} \
            &>{log:q}
        """
