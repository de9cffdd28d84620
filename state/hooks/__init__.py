"""What happens at each hook call. The usual path runs before every tool call, and imports almost nothing."""
