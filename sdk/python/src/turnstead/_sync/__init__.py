"""The blocking client. All but runtime.py is generated from the asyncio one."""
