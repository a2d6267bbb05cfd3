"""Training `hst` and `ddl`, and the ETH/UCY benchmark."""
