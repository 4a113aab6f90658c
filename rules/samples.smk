rule samples:
    """Validate a study's table and choose its features."""
    input:
        table=receipts(lambda study: [study.table.file]),
    output:
        samples="results/{study}/samples.parquet",
    log:
        "results/logs/samples/{study}.log",
    benchmark:
        "results/benchmarks/samples/{study}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    params:
        settings=settings(
            lambda study, _: {
                "roles": study.part(Roles),
                "image": study.images and study.images.column,
                **study.table.model_dump(mode="json", include={"loader", "params"}),
            }
        ),
        loader=loader_code,
        code=code("samples"),
    shell:
        """
        stage samples \
            --table {input.table:q} \
            --settings {params.settings:q} \
            --output {output.samples:q} \
            &>{log:q}
        """
