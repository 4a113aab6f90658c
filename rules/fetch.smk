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
    threads: 1
    resources:
        mem_mb=1000,
        runtime=lambda wildcards: 480 if SOURCES[wildcards.source].is_url else 30,
        gpu=0,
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
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(480),
        gpu=0,
    shell:
        """
        stage verify \
            --receipts {input.receipts:q} \
            2>&1 | tee {log:q}
        """


rule weights:
    """Get pretrained weights, by name or from a folder."""
    output:
        weights="results/weights/{weights}.safetensors",
        record="results/weights/{weights}.json",
    log:
        "results/logs/weights/{weights}.log",
    benchmark:
        "results/benchmarks/weights/{weights}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(60),
        gpu=0,
    params:
        name=lambda wildcards: WEIGHTS[wildcards.weights],
        data=local_weights,
        code=code("weights"),
    shell:
        """
        stage weights \
            --name {params.name:q} \
            --output {output.weights:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """
