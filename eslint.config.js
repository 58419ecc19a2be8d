import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['decoder/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from the profiled program must never be parsed as markup.
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property }))],
    },
  },
  { files: ['tests/consumers/*.mjs'], languageOptions: { globals: globals.node } },
];
