{{/*
One section of TOML, from a list of its name and its value. Values are written as JSON, which TOML
reads alike. Helm's own toToml would write each number of a values file as a float.
*/}}
{{- define "tenure.section" -}}
{{- $name := index . 0 -}}
{{- $given := index . 1 -}}
{{- $repeats := kindIs "slice" $given -}}
{{- range $table := ternary $given (list $given) $repeats -}}
  {{- if not (kindIs "map" $table) -}}
    {{- fail (printf "config.%s must be a map of keys, or a list of such maps" $name) -}}
  {{- end -}}
  {{- printf (ternary "\n[[%s]]\n" "\n[%s]\n" $repeats) $name -}}
  {{- $inner := dict -}}
  {{- range $key, $value := $table -}}
    {{- $isTables := false -}}
    {{- if kindIs "slice" $value -}}
      {{- $isTables = kindIs "map" (first $value) -}}
    {{- end -}}
    {{- if $isTables -}}
      {{- $_ := set $inner $key $value -}}
    {{- else if not (kindIs "invalid" $value) -}}
      {{- printf "%s = %s\n" $key (toJson $value) -}}
    {{- end -}}
  {{- end -}}
  {{- range $key, $value := $inner -}}
    {{- include "tenure.section" (list (printf "%s.%s" $name $key) $value) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* All of the config file but its nodes. */}}
{{- define "tenure.settings" -}}
{{- $config := deepCopy .Values.config -}}
{{- range $own := list "node" "tls" -}}
  {{- if hasKey $config $own -}}
    {{- fail (printf "config.%s is the chart's to write; remove it" $own) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $config.cluster "name" ($config.cluster.name | default (include "tenure.name" .)) -}}
{{- $_ = set $config.auth "admin_token_file" "/run/tenure/auth/admin-token" -}}
{{- $_ = set $config.auth "hmac_secret_file" "/run/tenure/auth/hmac-secret" -}}
{{- if include "tenure.isCluster" . -}}
  {{- $etcd := $config.etcd | default dict -}}
  {{- $_ = set $config "etcd" (ternary $etcd (merge (dict "managed" true) $etcd) (hasKey $etcd "endpoints")) -}}
  {{- $_ = set $config "tls" (dict "ca_file" "/run/tenure/tls/ca.crt" "cert_file" "/run/tenure/tls/tls.crt" "key_file" "/run/tenure/tls/tls.key") -}}
{{- end -}}
{{- if .Values.gateway.tlsSecret -}}
  {{- $files := dict "cert_file" "/run/tenure/gateway/tls.crt" "key_file" "/run/tenure/gateway/tls.key" -}}
  {{- $_ = set $config "gateway" (merge $files ($config.gateway | default dict)) -}}
{{- end -}}
{{- range $name, $section := $config -}}
  {{- include "tenure.section" (list $name $section) -}}
{{- end -}}
{{- end -}}

{{- define "tenure.nodes" -}}
{{- range $number := until (int (include "tenure.replicas" .)) -}}
  {{- $name := printf "%s-%d" (include "tenure.name" $) $number -}}
  {{- $host := printf "%s.%s" $name (include "tenure.domain" $) -}}
  {{- $node := dict "name" $name "gateway" "0.0.0.0:7401" "peer" (printf "%s:7501" $host) "data" "/var/lib/tenure" -}}
  {{- if lt $number 3 -}}
    {{- $_ := set $node "etcd_client" (printf "%s:7601" $host) -}}
    {{- $_ = set $node "etcd_peer" (printf "%s:7701" $host) -}}
  {{- end -}}
  {{- include "tenure.section" (list "node" (list $node)) -}}
{{- end -}}
{{- end -}}

{{- define "tenure.config" -}}
{{- print (include "tenure.settings" .) (include "tenure.nodes" .) | trim -}}
{{- end -}}
