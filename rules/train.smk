rule fit:
    """Fit one model on both arms, on one thread, and keep every test row's prediction."""
    input:
        samples=rules.samples.output.samples,
        images=lambda wildcards: rules.decode.output if STUDIES[wildcards.study].images else [],
        split=rules.split.output.split,
        audit=rules.audit.output.audit,
    output:
        predictions="results/{study}/seed-{seed}/{design}/{model}/predictions-{folds}.parquet",
        record="results/{study}/seed-{seed}/{design}/{model}/fit-{folds}.json",
    log:
        "results/logs/train/{study}/seed-{seed}-{design}-{model}-{folds}.log",
    benchmark:
        "results/benchmarks/train/{study}/seed-{seed}-{design}-{model}-{folds}.tsv"
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: model_of(wildcards).model_dump_json(),
        folds=folds_of,
        code=lambda wildcards: code("train", model_of(wildcards).module),
    shell:
        """
        stage train \
            --samples {input.samples:q} \
            --images {input.images:q} \
            --split {input.split:q} \
            --settings {params.settings:q} \
            --folds {params.folds} \
            --predictions {output.predictions:q} \
            --record {output.record:q} \
            &>{log:q}
        """
