"""The repository: Git, files, changes, the ledger and watching."""
