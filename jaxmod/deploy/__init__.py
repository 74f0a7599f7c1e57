"""Whatever changes or tests a tree, with or without a site.yaml."""
