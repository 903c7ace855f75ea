"""The operations behind both the command line and `import simcli`. Each default is settled here, once."""
