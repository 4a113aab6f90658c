rule dose:
    """Measure inflation against the strength of a planted leak."""
    output:
        doses="results/dose-response.json",
    log:
        "results/logs/dose.log",
    benchmark:
        "results/benchmarks/dose.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(10),
        gpu=0,
    params:
        code=code("dose", "leakworth.fit.built_in"),
    shell:
        """
        stage dose \
            --output {output.doses:q} \
            &>{log:q}
        """


rule calibrate:
    """Measure the intervals' coverage over simulated cohorts of one kind."""
    output:
        cell="results/calibration/cell-{cell}.json",
    log:
        "results/logs/calibrate/{cell}.log",
    benchmark:
        "results/benchmarks/calibrate/{cell}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(10 + CONFIG.calibration_cohorts // 10),
        gpu=0,
    params:
        cohorts=CONFIG.calibration_cohorts,
        code=code("calibrate", "leakworth.fit.built_in", "leakworth.fit.own"),
    shell:
        """
        stage calibrate \
            --cell {wildcards.cell} \
            --cohorts {params.cohorts} \
            --output {output.cell:q} \
            &>{log:q}
        """
