apiVersion: v2
name: tenure
description: A multiplayer game server that loses no state a player has seen
type: application
version: 0.1.0
appVersion: "0.1.0"
