rule decode:
    """Decode every image once, into the cache that all fits share."""
    input:
        samples=rules.samples.output.samples,
        sources=receipts(lambda study: study.image_sources),
    output:
        images="results/{study}/images.npy",
    log:
        "results/logs/decode/{study}.log",
    benchmark:
        "results/benchmarks/decode/{study}.tsv"
    conda:
        ENVIRONMENT
    threads: os.cpu_count()
    params:
        settings=settings(lambda study, _: {"size": study.images.size}),
        code=code("decode"),
    shell:
        """
        stage decode \
            --samples {input.samples:q} \
            --sources {input.sources:q} \
            --settings {params.settings:q} \
            --threads {threads} \
            --output {output.images:q} \
            2>&1 | tee {log:q}
        """
