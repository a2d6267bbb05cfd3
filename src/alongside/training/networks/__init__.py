"""Training `stride`, `hst` and `ddl`, and the ETH/UCY benchmark."""
