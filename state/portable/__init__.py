"""Move knowledge out and in: exports, imports, backups and their retention."""
