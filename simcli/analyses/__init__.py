"""The questions that simcli answers. Nothing here prints."""
