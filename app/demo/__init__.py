"""A throwaway repo with scripted agents."""
