rule samples:
    """Validate a study's table and choose its features."""
    input:
        sources=receipts(lambda study: study.table_sources),
    output:
        samples="results/{study}/samples.parquet",
    log:
        "results/logs/samples/{study}.log",
    benchmark:
        "results/benchmarks/samples/{study}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000, per_mb=12),
        runtime=need(10, per_mb=0.02),
        gpu=0,
    params:
        settings=data_settings,
        own_code=own_code(lambda study, _: [study.table and study.table.loader]),
        code=code("samples"),
    shell:
        """
        stage samples \
            --sources {input.sources:q} \
            --settings {params.settings:q} \
            --output {output.samples:q} \
            &>{log:q}
        """


rule lookahead:
    """Audit the feature function, and recompute its features as they were known at the time."""
    input:
        sources=receipts(lambda study: study.table_sources),
    output:
        samples="results/{study}/samples-as-known.parquet",
        audit="results/{study}/lookahead.json",
    log:
        "results/logs/lookahead/{study}.log",
    benchmark:
        "results/benchmarks/lookahead/{study}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000, per_mb=20),
        runtime=need(30, per_mb=1),
        gpu=0,
    params:
        settings=data_settings,
        own_code=own_code(lambda study, _: [study.table and study.table.loader, study.feature_function]),
        code=code("lookahead"),
    shell:
        """
        stage lookahead \
            --sources {input.sources:q} \
            --settings {params.settings:q} \
            --output {output.samples:q} \
            --audit {output.audit:q} \
            &>{log:q}
        """
