"""A shop's own sales table, from its rows to arrays of periods by products."""
