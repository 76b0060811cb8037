"""Connects locks to an MQTT broker, as Home Assistant expects them."""
