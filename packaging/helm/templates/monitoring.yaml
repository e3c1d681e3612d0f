{{- if .Values.monitoring.enabled }}
{{- $name := include "tenure.name" . }}
{{- $own := printf "{job=\"%s/%s\"}" .Release.Namespace $name }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "tenure.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: gateway
      scheme: {{ include "tenure.scheme" . }}
      {{- if .Values.gateway.tlsSecret }}
      # A pod is scraped by its address, which the certificate does not name.
      tlsConfig:
        insecureSkipVerify: true
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: tenure
      rules:
        - alert: TenureShardsNotServing
          expr: tenure_shards_not_serving{{ $own }} > 0
          for: 30s
          labels:
            severity: critical
          annotations:
            summary: Some worlds get no answers.
        - alert: TenureNodeDown
          # A pod that is gone, or has no host, has no series at all.
          expr: (count(up{{ $own }} == 1) or vector(0)) < {{ ternary 0 (include "tenure.replicas" .) .Values.stopped }} or tenure_shards{{ $own }} == 0
          for: 1m
          labels:
            severity: warning
          annotations:
            summary: A node is down, or has not joined.
        - alert: TenureEtcdDown
          expr: tenure_etcd_up{{ $own }} == 0
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: No shard can fail over.
        - alert: TenureEtcdMemberDown
          expr: tenure_etcd_member_up{{ $own }} == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: etcd cannot lose another member.
        - alert: TenureShortOfCopies
          expr: tenure_shards_short_of_copies{{ $own }} > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A node is down or behind.
        - alert: TenureDamage
          expr: tenure_shards_damaged{{ $own }} > 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: Damage is not being mended.
        - alert: TenureDiskFilling
          expr: tenure_disk_free_bytes{{ $own }} / tenure_disk_size_bytes{{ $own }} < 0.2
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A node will stop for a full disk.
        - alert: TenureCertificateNearItsEnd
          expr: tenure_certificate_alert_time_seconds{{ $own }} < time()
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A certificate is near its end, and tenure status names it.
{{- end }}
