"""What joins the stages: discovery, datasets, cross-validation, training runs, batches."""

from importlib.metadata import PackageNotFoundError, version


def version_of(package: str) -> str:
    """As installed; "unknown" for a checkout that is merely on the path."""
    try:
        return version(package)
    except PackageNotFoundError:
        return "unknown"
