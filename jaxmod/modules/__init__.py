"""Publishing: the tree's index, and the modulefiles, kernels and job scripts that are rendered from it."""
