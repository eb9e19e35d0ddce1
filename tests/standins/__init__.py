"""Strict loopback stand-ins for the services that SyncBot calls, used behind their real SDKs."""
