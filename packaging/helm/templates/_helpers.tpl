{{/* A node has its pod's name, which is this and a number, and may have 32 characters. */}}
{{- define "tenure.name" -}}
{{- $name := .Values.fullnameOverride | default .Release.Name -}}
{{- if gt (len $name) 29 -}}
{{- fail (printf "the name %q has over 29 characters; set fullnameOverride to a shorter one" $name) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "tenure.replicas" -}}
{{- $count := int .Values.replicas -}}
{{- if or (lt $count 1) (eq $count 2) (gt $count 64) -}}
{{- fail (printf "replicas is %v; give 1, or 3 to 64, since two nodes survive the loss of neither" .Values.replicas) -}}
{{- end -}}
{{- $count -}}
{{- end -}}

{{/* Not empty with several nodes. */}}
{{- define "tenure.isCluster" -}}
{{- if ne (include "tenure.replicas" .) "1" -}}true{{- end -}}
{{- end -}}

{{/* Each pod has a name under it. */}}
{{- define "tenure.domain" -}}
{{- printf "%s-peers.%s.svc.%s" (include "tenure.name" .) .Release.Namespace .Values.clusterDomain -}}
{{- end -}}

{{- define "tenure.scheme" -}}
{{- if .Values.gateway.tlsSecret -}}https{{- else -}}http{{- end -}}
{{- end -}}

{{- define "tenure.selector" -}}
app.kubernetes.io/name: tenure
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tenure.labels" -}}
{{ include "tenure.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
