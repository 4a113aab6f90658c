rule fetch_source:
    """Download or find one file, and verify its digest."""
    output:
        receipt="results/sources/{source}.json",
    log:
        "results/logs/fetch/{source}.log",
    benchmark:
        "results/benchmarks/fetch/{source}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: SOURCES[wildcards.source].model_dump_json(),
        data=local_data,
        code=code("fetch"),
    shell:
        """
        stage fetch \
            --settings {params.settings:q} \
            --output {output.receipt:q} \
            2>&1 | tee {log:q}
        """


rule fetch:
    """Have every source on this machine, verified now."""
    input:
        receipts=expand(rules.fetch_source.output.receipt, source=SOURCES),
    log:
        "results/logs/verify.log",
    conda:
        ENVIRONMENT
    shell:
        """
        stage verify \
            --receipts {input.receipts:q} \
            2>&1 | tee {log:q}
        """
