"""The calls of `import simcli`: each is an operation of `simcli.api` with its result as a DataFrame."""
