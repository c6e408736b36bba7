"""An auditor for GitHub Actions."""
