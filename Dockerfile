FROM golang:1.26.8-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /assent ./cmd/assent

FROM alpine:3.22
RUN addgroup -g 10001 assent && adduser -D -u 10001 -G assent assent && install -d -o assent -g assent -m 0700 /data
COPY --from=build /assent /usr/local/bin/assent
USER 10001:10001
ENV ASSENT_DATA=/data ASSENT_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["wget", "-qO", "/dev/null", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["assent"]
CMD ["serve"]
