"""The shot log: cutting footage of any length into shots, and naming each one's camera movement."""
