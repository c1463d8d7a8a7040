"""`driftbandits.price`: a sales table in, the next period's prices out."""
