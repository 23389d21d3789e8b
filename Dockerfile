# docker build --build-arg VERSION=1.2.0 --tag diag:1.2.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
      go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /image/usr/bin/diag ./cmd/diag \
    && install -D -m 0644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
    && echo 'diag:x:65532:65532::/var/lib/diag:/sbin/nologin' >/image/etc/passwd \
    && mkdir /data

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /data /var/lib/diag
USER 65532:65532
WORKDIR /var/lib/diag
ENV DIAG_DATA_DIR=/var/lib/diag
EXPOSE 9748
ENTRYPOINT ["/usr/bin/diag"]
CMD ["--help"]
