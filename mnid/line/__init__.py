"""The line model, and the small networks that judge the passages it proposes."""
