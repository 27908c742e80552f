"""The one pipeline: system or file → snapshots → blocks → fits → scores → diagnostics → outputs.

`design` says which stages a study needs. The workflow runs each as a job, and `in_memory` runs them in turn.
"""
