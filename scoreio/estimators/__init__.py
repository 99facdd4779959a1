"""The small networks behind estimated bars and staves; `pipelines.fit_estimators` fits them."""
