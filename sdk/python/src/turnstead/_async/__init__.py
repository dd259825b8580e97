"""The asyncio client. `make generate` derives the blocking one from it."""
