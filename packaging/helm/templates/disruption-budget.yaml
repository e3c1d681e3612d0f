{{- if include "tenure.isCluster" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "tenure.name" . }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
spec:
  # However many nodes there are, any two may hold copies of one shard.
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "tenure.selector" . | nindent 6 }}
{{- end }}
