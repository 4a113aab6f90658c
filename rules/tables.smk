rule tables:
    """One page with every study's verdict, scores and provenance."""
    input:
        records=expand(rules.compare.output.scores, study=STUDIES),
        doses=rules.dose.output if CONFIG.dose_response else [],
    output:
        page="results/tables.md",
    log:
        "results/logs/tables.log",
    benchmark:
        "results/benchmarks/tables.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(10),
        gpu=0,
    params:
        page="tables",
        code=code("render"),
    shell:
        """
        stage render \
            --records {input.records:q} \
            --doses {input.doses:q} \
            --page {params.page} \
            --output {output.page:q} \
            &>{log:q}
        """


use rule tables as leakage_page with:
    input:
        records=expand(rules.count_leakage.output.leakage, study=STUDIES),
        doses=[],
    output:
        page="results/leakage.md",
    log:
        "results/logs/leakage.log",
    benchmark:
        "results/benchmarks/leakage.tsv"
    params:
        page="leakage",
        code=code("render"),


use rule tables as calibration_page with:
    input:
        records=calibration_cells,
        doses=[],
    output:
        page="results/calibration.md",
    log:
        "results/logs/calibration.log",
    benchmark:
        "results/benchmarks/calibration.tsv"
    params:
        page="calibration",
        code=code("render"),


rule report_page:
    """The report as one HTML file, with its figures and tables as files."""
    input:
        records=expand(rules.compare.output.scores, study=STUDIES),
        doses=rules.dose.output if CONFIG.dose_response else [],
    output:
        page=report("results/report.html", category="leakworth"),
        figures=report(directory("results/figures"), patterns=["{name}.svg"], category="Figures"),
        tables=directory("results/tables"),
    log:
        "results/logs/report.log",
    benchmark:
        "results/benchmarks/report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1500),
        runtime=need(10),
        gpu=0,
    params:
        templates=path_digest(TEMPLATES),
        code=code("report"),
    shell:
        """
        stage report \
            --records {input.records:q} \
            --doses {input.doses:q} \
            --output {output.page:q} \
            &>{log:q}
        """
