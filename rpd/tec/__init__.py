"""What SIATEC and the three methods built on it share.

A maximal translatable pattern (MTP) is the set of points that one vector maps to other points. A
translational equivalence class (TEC) is a pattern with all its translators. The stages are
`points`, `mtps`, `screening`, `candidates` (the TECs), `choice` (for the compressing methods) and
`patterns`. Between its rounds, COSIATEC keeps `ceilings`.
"""
