"""The benchmarks behind `foveal bench`, one module for each part."""
