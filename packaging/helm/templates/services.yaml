# For players.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tenure.name" . }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- if ne .Values.service.type "ClusterIP" }}
  # Otherwise a player arrives with the address of one of the cluster's hosts.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "tenure.selector" . | nindent 4 }}
  ports:
    - name: gateway
      port: {{ int .Values.service.port }}
      targetPort: gateway
---
# Gives each pod its name. A pod needs the others in order to become ready, so all have one.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tenure.name" . }}-peers
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "tenure.selector" . | nindent 4 }}
  ports:
    - name: peer
      port: 7501
    - name: etcd-client
      port: 7601
    - name: etcd-peer
      port: 7701
