apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tenure.name" . }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
data:
  cluster.toml: |
    {{- include "tenure.config" . | nindent 4 }}
