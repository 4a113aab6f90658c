rule compare_seed:
    """Score one seed's predictions, and measure what each leak is worth."""
    input:
        unpack(compared),
        samples=samples_file,
    output:
        scores="results/{study}/seed-{seed}/scores.json",
    log:
        "results/logs/compare/{study}/seed-{seed}.log",
    benchmark:
        "results/benchmarks/compare/{study}/seed-{seed}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000, per_mb=8),
        runtime=need(10, per_mb=0.1),
        gpu=0,
    params:
        heading=heading,
        settings=settings("metrics", "models", "images"),
        own_code=own_code(lambda study, _: [name for name in study.metrics if ":" in name]),
        code=code("compare"),
    shell:
        """
        stage compare \
            --samples {input.samples:q} \
            --screen {input.screen:q} \
            --sources {input.sources:q} \
            --matches {input.matches:q} \
            --lookahead {input.lookahead:q} \
            --splits {input.splits:q} \
            --audits {input.audits:q} \
            --predictions {input.predictions:q} \
            --records {input.records:q} \
            --heading {params.heading:q} \
            --settings {params.settings:q} \
            --output {output.scores:q} \
            &>{log:q}
        """


use rule compare_seed as compare with:
    input:
        unpack(compared),
        samples=samples_file,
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
        samples=samples_file,
    output:
        leakage="results/{study}/leakage.json",
    log:
        "results/logs/leakage/{study}.log",
    benchmark:
        "results/benchmarks/leakage/{study}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000, per_mb=8),
        runtime=need(10, per_mb=0.02),
        gpu=0,
    params:
        heading=heading,
        test_share=lambda wildcards: STUDIES[wildcards.study].test_share,
        code=code("leakage"),
    shell:
        """
        stage leakage \
            --samples {input.samples:q} \
            --heading {params.heading:q} \
            --test-share {params.test_share} \
            --output {output.leakage:q} \
            &>{log:q}
        """
