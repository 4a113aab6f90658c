rule audit:
    """Check every fold of every arm. Overlap in the correct arm stops the run."""
    input:
        samples=rules.samples.output.samples,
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
    params:
        code=code("audit"),
    shell:
        """
        stage audit \
            --samples {input.samples:q} \
            --split {input.split:q} \
            --output {output.audit:q} \
            &>{log:q}
        """
