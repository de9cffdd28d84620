"""The screens. Each owns its bindings."""
