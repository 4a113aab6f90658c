rule split:
    """Plan the folds of both arms for one seed."""
    input:
        samples=rules.samples.output.samples,
    output:
        split="results/{study}/seed-{seed}/{design}/split.parquet",
    log:
        "results/logs/split/{study}/seed-{seed}-{design}.log",
    benchmark:
        "results/benchmarks/split/{study}/seed-{seed}-{design}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    params:
        settings=settings(lambda study, wildcards: study.part(Design) | {"design": wildcards.design}),
        code=code("split"),
    shell:
        """
        stage split \
            --samples {input.samples:q} \
            --settings {params.settings:q} \
            --seed {wildcards.seed} \
            --output {output.split:q} \
            &>{log:q}
        """
