"""Verified throughput and latency, as `ringmill bench` reports them."""
