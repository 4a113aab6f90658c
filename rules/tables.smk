rule tables:
    """One page with every study's verdict, scores and provenance."""
    input:
        studies=expand(rules.compare.output.scores, study=STUDIES),
    output:
        page="results/tables.md",
    log:
        "results/logs/tables.log",
    benchmark:
        "results/benchmarks/tables.tsv"
    conda:
        ENVIRONMENT
    params:
        page="tables",
        code=code("render"),
    shell:
        """
        stage render \
            --studies {input.studies:q} \
            --page {params.page} \
            --output {output.page:q} \
            &>{log:q}
        """


use rule tables as leakage_page with:
    input:
        studies=expand(rules.count_leakage.output.leakage, study=STUDIES),
    output:
        page="results/leakage.md",
    log:
        "results/logs/leakage.log",
    benchmark:
        "results/benchmarks/leakage.tsv"
    params:
        page="leakage",
        code=code("render"),
