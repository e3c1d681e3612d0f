{{- if .Values.rollout.check }}
# An update stops the last pod whether or not the others are up, and heeds no disruption budget.
# And all pods get the new config at once, so that a bad one would stop each at its next start.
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
    metadata:
      annotations:
        # The ConfigMap still has the old one.
        tenure/config: |
          {{- include "tenure.config" . | nindent 10 }}
    spec:
      restartPolicy: Never
      {{- include "tenure.pod" . | nindent 6 }}
      containers:
        - name: check
          {{- include "tenure.image" . | nindent 10 }}
          env:
            # The upgrade may change the other Service's port, and the scheme.
            - name: GATEWAY
              value: {{ include "tenure.domain" . }}:7401
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          command:
            - sh
            - -ec
            - |
              tenure check --config /etc/tenure/cluster.toml
              {{- if include "tenure.isCluster" . }}
              scheme=https
              if {{ include "tenure.curl" . }} --fail "http://$GATEWAY/healthz" >/dev/null 2>&1; then scheme=http; fi
              {{ include "tenure.curl" . }} --fail-with-body --retry 5 --retry-delay 1 "$scheme://$GATEWAY/safez"
              {{- end }}
          volumeMounts:
            {{- include "tenure.mounts" . | nindent 12 }}
      volumes:
        - name: config
          downwardAPI:
            items:
              - path: cluster.toml
                fieldRef:
                  fieldPath: metadata.annotations['tenure/config']
        {{- include "tenure.volumes" . | nindent 8 }}
{{- end }}
