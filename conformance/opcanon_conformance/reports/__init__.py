"""What a run found: reports in each format, baselines, and the verdict on the whole."""
