# Stands in for a real migration. Any status but 0 stops the update.
echo "migrating to $VERSION"
sleep 1
if [ "$VERSION" = broken ]; then
  echo "error: column \"email\" already exists" >&2
  exit 1
fi
echo "done"
