{{- if include "tenure.isCluster" . }}
# An update stops the last pod whether or not the others are up, and heeds no disruption budget.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "tenure.name" . }}-safe-to-upgrade
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  # Its pod has none of the labels by which the Services and the budget choose theirs.
  template:
    spec:
      restartPolicy: Never
      {{- include "tenure.pod" . | nindent 6 }}
      containers:
        - name: check
          {{- include "tenure.image" . | nindent 10 }}
          env:
            - name: TENURE_URL
              value: {{ include "tenure.scheme" . }}://{{ include "tenure.name" . }}:{{ int .Values.service.port }}
          command:
            - sh
            - -c
            - |
              {{ include "tenure.curl" . }} --fail-with-body --retry 5 --retry-delay 1 "$TENURE_URL/safez"
{{- end }}
