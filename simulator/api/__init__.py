"""What stands between a script and the engine: checks of types, DataFrames and BLAS threads."""
