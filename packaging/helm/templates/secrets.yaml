{{- /*
Each secret is made once, and read back from the cluster at every upgrade. Like the volumes, they
outlive the release.
*/ -}}
{{- $name := include "tenure.name" . -}}

{{- if not .Values.auth.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (print $name "-auth")).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-auth
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- range $key := list "admin-token" "hmac-secret" }}
  {{ $key }}: {{ get $kept $key | default (randAlphaNum 64 | b64enc) | quote }}
  {{- end }}
{{- end }}

{{- if and (include "tenure.isCluster" .) (not .Values.tls.existingSecret) }}
{{- $signer := (lookup "v1" "Secret" .Release.Namespace (print $name "-authority")).data }}
{{- $nodes := (lookup "v1" "Secret" .Release.Namespace (print $name "-tls")).data | default dict }}
{{- if not $signer }}
  {{- if $nodes }}
    {{- fail (printf "the Secret %s-authority is gone, and running nodes would refuse a new authority; put it back, or set tls.existingSecret to %s-tls" $name $name) }}
  {{- end }}
  {{- $made := genCA (print "Tenure cluster " $name) 7300 }}
  {{- $signer = dict "tls.crt" (b64enc $made.Cert) "tls.key" (b64enc $made.Key) }}
{{- end }}
{{- $renewal := int .Values.tls.renewal | toString | b64enc }}
{{- if ne (get $nodes "renewal") $renewal }}
  {{- $authority := buildCustomCert (get $signer "tls.crt") (get $signer "tls.key") }}
  {{- $hosts := list (print "*." (include "tenure.domain" .)) }}
  {{- /* etcd matches a wildcard only by a reverse lookup, which a cluster's DNS may not answer. */}}
  {{- range $number := until 3 }}
    {{- $hosts = append $hosts (printf "%s-%d.%s" $name $number (include "tenure.domain" $)) }}
  {{- end }}
  {{- $made := genSignedCert (print "nodes of " $name) (list) $hosts (int .Values.tls.days) $authority }}
  {{- $nodes = dict "ca.crt" (get $signer "tls.crt") "tls.crt" (b64enc $made.Cert) "tls.key" (b64enc $made.Key) "renewal" $renewal }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-authority
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- toYaml $signer | nindent 2 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-tls
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- toYaml $nodes | nindent 2 }}
{{- end }}
