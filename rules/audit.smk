rule audit:
    """Check every fold of every arm. Overlap in the correct arm stops the run."""
    input:
        samples=samples_file,
        screen=rules.screen.output.screen,
        split=rules.split.output.split,
    output:
        audit="results/{study}/seed-{seed}/{design}/audit.json",
    log:
        "results/logs/audit/{study}/seed-{seed}-{design}.log",
    benchmark:
        "results/benchmarks/audit/{study}/seed-{seed}-{design}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=need(1000, per_mb=12),
        runtime=need(10, per_mb=0.05),
        gpu=0,
    params:
        code=code("audit"),
    shell:
        """
        stage audit \
            --samples {input.samples:q} \
            --screen {input.screen:q} \
            --split {input.split:q} \
            --output {output.audit:q} \
            &>{log:q}
        """
